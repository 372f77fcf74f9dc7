# yaml-language-server: $schema=../schemas/opspec.schema.json
opspec: 1
op: AddLora
summary: Adds each row's own low-rank adapter product to a slice of y.
socs: [ascend910b, ascend310p]
inputs:
  - {name: y, dtype: float16}
  - {name: x, dtype: float16}
  - {name: weightB, dtype: float16}
  - {name: indices, dtype: int32}
  - {name: weightA, dtype: float16, optional: true}
outputs:
  - {name: y_out, dtype: float16}
attrs:
  - {name: layer_idx, type: int, default: 0}
  - {name: scale, type: float, default: 0.001}
  - {name: y_offset, type: int, default: 0}
  - {name: y_slice_size, type: int, default: -1}
overrides:
  - socs: [ascend310p]
    flags: {dynamic_format: null, precision_reduce: null}
reference: opspec.kernels.add_lora:add_lora
example:
  sizes: {B: 4, H: 32, R: 16, W: 2, L: 1}
  inputs:
    y: [B, H]
    x: [B, H]
    weightB: [W, L, H, R]
    indices: {shape: [B], values: [0, 1, -1, 0]}
    weightA: [W, L, R, H]
  attrs: {scale: 0.5}

# yaml-language-server: $schema=../schemas/opspec.schema.json
opspec: 1
op: Scale
summary: Multiplies x by a scale that lines up with it from an axis on, and adds a bias.
socs: [ascend950]
types:
  T: [float16, float32, bfloat16]
tensor_defaults: {dtype: T, contiguous: auto}
inputs:
  - {name: x}
  - {name: scale}
  - {name: bias, optional: true}
outputs:
  - {name: y}
attrs:
  - {name: axis, type: int, default: 1, optional: false}
  - {name: num_axes, type: int, default: 1, optional: false}
  - {name: scale_from_blob, type: bool, default: true, optional: false}
flags: {dynamic_format: false}
extra: {opFile.value: scale_apt}
reference: opspec.kernels.scale:scale
example:
  sizes: {B: 2, C: 3, N: 4}
  inputs: {x: [B, C, N], scale: [C], bias: [C]}

# yaml-language-server: $schema=../../schemas/opspec.schema.json
opspec: 1
op: RowRmsNorm
summary: Divides each row by its root mean square, and scales its columns.
socs: [ascend910b, ascend950]
types:
  T: [float16, float32, bfloat16]
inputs:
  - {name: x, dtype: T}
  - {name: gamma, dtype: T, optional: true}
outputs:
  - {name: y, dtype: T}
  - {name: rstd, dtype: float32}
attrs:
  - {name: epsilon, type: float, default: 1e-6}
reference: reference.py:row_rms_norm
example:
  sizes: {B: 4, H: 16}
  inputs:
    x: [B, H]
    gamma: {shape: [H], range: [0.5, 1.5]}

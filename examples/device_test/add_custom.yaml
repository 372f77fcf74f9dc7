# yaml-language-server: $schema=../../schemas/opspec.schema.json
opspec: 1
op: AddCustom
summary: Adds two tensors of one shape.
socs: [ascend910b]
types:
  T: [float16, float32]
tensor_defaults: {dtype: T}
inputs:
  - {name: x}
  - {name: y}
outputs:
  - {name: z}
reference: reference.py:add
example:
  sizes: {M: 4, N: 64}
  inputs: {x: [M, N], y: [M, N]}

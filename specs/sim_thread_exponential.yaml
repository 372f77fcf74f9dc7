# yaml-language-server: $schema=../schemas/opspec.schema.json
opspec: 1
op: SimThreadExponential
summary: Fills a tensor with exponential samples, in the order that a CUDA GPU would.
socs: [ascend910b, ascend910_93, ascend950]
types:
  T: [bfloat16, float16, float32]
inputs:
  - {name: self, dtype: T, contiguous: auto}
outputs:
  - {name: self, dtype: T}
attrs:
  - {name: count, type: int}
  - {name: lambd, type: float, default: 1.0, optional: false}
  - {name: seed, type: int}
  - {name: offset, type: int}
overrides:
  - socs: [ascend950]
    flags: {dynamic_format: false}
reference: opspec.kernels.sim_thread_exponential:sim_thread_exponential
example:
  sizes: {M: 4, N: 8}
  inputs: {self: [M, N]}
  attrs: {count: {elements_of: self}, seed: 42, offset: 0}

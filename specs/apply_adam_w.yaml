# yaml-language-server: $schema=../schemas/opspec.schema.json
opspec: 1
op: ApplyAdamW
summary: One step of the AdamW optimiser.
socs: [ascend950]
types:
  T: [bfloat16, float16, float32]
tensor_defaults: {dtype: T}
inputs:
  - {name: var}
  - {name: m}
  - {name: v}
  - {name: beta1_power}
  - {name: beta2_power}
  - {name: lr}
  - {name: weight_decay}
  - {name: beta1}
  - {name: beta2}
  - {name: epsilon}
  - {name: grad}
  - {name: max_grad_norm, optional: true}
outputs:
  - {name: var}
  - {name: m}
  - {name: v}
attrs:
  - {name: amsgrad, type: bool, default: false}
  - {name: maximize, type: bool, default: false}
flags: {dynamic_format: null, need_check_support: null, precision_reduce: null}
reference: opspec.kernels.apply_adam_w:apply_adam_w
example:
  sizes: {M: 4, N: 8}
  inputs:
    var: [M, N]
    m: [M, N]
    v: {shape: [M, N], range: [0.01, 1]}
    beta1_power: 0.9
    beta2_power: 0.99
    lr: 0.01
    weight_decay: 0.01
    beta1: 0.9
    beta2: 0.99
    epsilon: 1e-4
    grad: [M, N]
    max_grad_norm: {shape: [M, N], range: [0.01, 1]}

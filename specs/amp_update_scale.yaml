# yaml-language-server: $schema=../schemas/opspec.schema.json
opspec: 1
op: AmpUpdateScale
summary: Grows or shrinks the loss scale of mixed-precision training.
socs: [ascend910b, ascend910_93, ascend950]
types:
  T: [float32, float16, bfloat16]
inputs:
  - {name: current_scale, dtype: T}
  - {name: growth_tracker, dtype: int32}
  - {name: found_inf, dtype: T}
outputs:
  - {name: updated_scale, dtype: T}
  - {name: updated_growth_tracker, dtype: int32}
attrs:
  - {name: growth_factor, type: float}
  - {name: backoff_factor, type: float}
  - {name: growth_interval, type: int}
flags: {need_check_support: null, precision_reduce: null}
reference: opspec.kernels.amp_update_scale:amp_update_scale
example:
  inputs: {current_scale: 1024, growth_tracker: 1999, found_inf: 0}
  attrs: {growth_factor: 2.0, backoff_factor: 0.5, growth_interval: 2000}

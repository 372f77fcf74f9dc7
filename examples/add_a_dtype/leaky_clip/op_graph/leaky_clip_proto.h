#ifndef LEAKY_CLIP_PROTO_H_
#define LEAKY_CLIP_PROTO_H_

#include "graph/operator_reg.h"

namespace ge {
/**
 * @brief Scales the part of x that lies above a limit by a slope.
 */
REG_OP(LeakyClip)
    .INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT, DT_DOUBLE}))
    .INPUT(limit, TensorType({DT_FLOAT}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT, DT_DOUBLE}))
    .ATTR(slope, Float, 0.01)
    .OP_END_FACTORY_REG(LeakyClip)
} // namespace ge

#endif // LEAKY_CLIP_PROTO_H_

"""Making an op folder agree with its spec, touching only what disagrees."""

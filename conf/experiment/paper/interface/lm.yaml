# @package _global_
optimizer: {damping: 1e8, least_damping: 1e-15, most_damping: 1e8, decrease: 3, increase: 2, tangent: false}

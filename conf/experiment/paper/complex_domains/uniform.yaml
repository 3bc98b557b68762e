# @package _global_
sampler: {even_surfaces: true}

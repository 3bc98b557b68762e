# @package _global_
# Plain descent diverges at Adam's rate under the paper's weights.
optimizer: {rate: 1e-5, decay: 1}

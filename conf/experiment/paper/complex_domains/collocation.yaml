# @package _global_
scaling: none

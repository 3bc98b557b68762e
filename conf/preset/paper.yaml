# @package _global_
# Choosing this makes `suited` add the files of experiment/paper/ that belong to the problem and the choices.

"""The evaluator as a compiled story under `dgz run`: the same words, screen, random numbers and files.

`story.transcript` plays a script. Only the limits of the heaps and the statistics of memory differ.
"""

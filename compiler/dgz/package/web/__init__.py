"""The web page: one HTML file that holds the story, its resources and an interpreter.

machine/   a Z-machine in JavaScript, which knows nothing of browsers
player/    what joins it to the page
"""

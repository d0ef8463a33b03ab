"""What a picture of a verdict holds, as triangles, segments and text. RViz and matplotlib both draw from it.

Only what is proved free is filled green. What is not is hatched, and every verdict is also spelt out, so no
meaning rests on telling red from green.
"""

"""The vector filter: it settles most poses in float32, and leaves what it cannot prove to float64.

The plane is cut into tiles of 16 x 16 cells. A tile holds the nearby outlines of all the still layers, in
blocks of eight segments, and lists for each cell the blocks that matter to a footprint anchored there. It is
built by whichever thread finds that it has been asked about often enough, so a new checker costs nothing.
"""

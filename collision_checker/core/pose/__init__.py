"""A body at one pose: does it touch anything, and how far is the nearest obstacle?"""

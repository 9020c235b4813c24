"""Samplewise: how many labelled samples does my classifier need?"""

__version__ = "0.1.0"

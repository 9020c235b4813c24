"""The mathematics: arrays in, frozen dataclasses out."""

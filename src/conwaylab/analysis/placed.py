"""Users' pickles name PlacedObject in this module."""

from conwaylab.analysis.objects import PlacedObject as PlacedObject

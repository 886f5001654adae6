#@script(language="Python (pyimagej)")
#@script(language="Python")
#@ ImagePlus imp
"""For Fiji's Python mode: mark the divisions and tracks on the open image."""

import imagej_bridge

image = globals()["imp"]  # Fiji fills it in
result = imagej_bridge.detect(image)
image.setOverlay(result.overlay(tracks=True))
result.results_table().show("Divisions")
result.results_table("mitoses").show("Mitoses")
print(result.summary())

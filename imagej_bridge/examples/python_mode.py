#@script(language="Python (pyimagej)")
#@script(language="Python")
#@ ImagePlus imp
"""For Fiji's Python mode: mark the divisions on the open image."""

import imagej_bridge

image = globals()["imp"]  # Fiji fills it in
result = imagej_bridge.detect(image)
image.setOverlay(result.overlay())
result.results_table().show("Divisions")
print(result.summary())

"""The methods: each joins the three stages into a `Detector`."""

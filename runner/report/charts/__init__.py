"""Line charts: described once, and drawn as SVG for pages or as a PNG."""

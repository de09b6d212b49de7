"""Who is where: detections, tracks and faces."""

"""What each workspace computes and shows, without Qt. The window and all films are made from these descriptions."""

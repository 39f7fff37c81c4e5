"""One person's 3D joints from plain video, by Google's BlazePose. It takes pictures, and knows nothing of files."""

"""An author's project, and the stories that come with dgz."""

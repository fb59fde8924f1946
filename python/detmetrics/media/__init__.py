"""Pictures, videos and recordings are decoded here, each by the library that is made for it."""

"""The Models page: the tree of providers and models, their forms, and Verify & Detect."""

"""What is known of public providers and models: the models.dev catalogue, cut down to what Addi uses."""

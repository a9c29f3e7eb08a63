"""A live room: a class's own ratings, from their phones to the projector. All in memory."""

search safety claim none

byte used;
inline Take(user, share) { used = used + share; assert(used <= 3) }
inline Give(user, share) { used = used - share }

public static const int tileSize = TILE_SIZE;

// What a scan has made. Each shard leaves its own in the folder, and the last to finish gathers them all.
#pragma once

#include "base/folder.h"
#include "engine/shard.h"

// All zeros is empty.
typedef struct {
    PathList workunits; // their names
    PathList failures;  // the names of recordings that were not split to the end
} Inventory;

void inventory_free(Inventory *inventory);

// One shard of one command.
typedef struct {
    const char *folder;
    Shard shard;
    uint32_t digest; // of all that shapes the results, so that another command's shard is not taken for ours
} ShardPlace;

// Takes back the inventory that an earlier start of this shard left.
void inventory_withdraw(ShardPlace place);

// Adds the other shards' inventories, if they have all finished. That happens to just one shard, which is
// told by `*is_whole`. Its lists are then sorted.
bool inventory_gather(Inventory *inventory, ShardPlace place, bool *is_whole, Error *error);

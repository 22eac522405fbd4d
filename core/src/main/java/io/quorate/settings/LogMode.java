package io.quorate.settings;

/** What a replica's log survives. */
public enum LogMode {
    SYNC,
    UNSYNCED,
    MEMORY
}

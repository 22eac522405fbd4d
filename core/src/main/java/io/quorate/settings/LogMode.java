package io.quorate.settings;

/**
 * The values of {@code log.mode}: the log is synced to disk before a vote, written without syncing, or kept only in
 * memory.
 */
public enum LogMode {
    SYNC,
    UNSYNCED,
    MEMORY
}

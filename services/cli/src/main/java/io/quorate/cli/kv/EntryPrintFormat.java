package io.quorate.cli.kv;

import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Entry;
import java.io.IOException;
import java.util.Iterator;

/** How much of a store's entry is printed: the key, the key and value, or those with the revision, time and writer. */
enum EntryPrintFormat {
    KEYS,
    PLAIN,
    DETAILED;

    static final String DETAILS_HELP = "Start each line with the revision, time, writer and put or delete.";

    JsonObject json(Entry entry) {
        return addTo(new JsonObject().withBytes("key", entry.key()), entry);
    }

    /** Adds the entry's fields, except its key, to a JSON object. */
    JsonObject addTo(JsonObject json, Entry entry) {
        if (entry.isDeletion()) {
            json.with("deleted", true);
        } else if (this != KEYS) {
            json.withBytes("value", entry.value());
        }
        if (this == DETAILED) {
            json.with("revision", entry.revision())
                    .with("time", entry.time().toString())
                    .with("writer", entry.writer());
            if (entry.lease() != 0) {
                json.with("lease", entry.lease());
            }
        }
        return json;
    }

    String line(Entry entry) {
        String key = TerminalText.escape(entry.key());
        String plain = this == KEYS || entry.isDeletion() ? key : key + '\t' + TerminalText.escape(entry.value());
        return this != DETAILED
                ? plain
                : String.join(
                        "\t",
                        Long.toString(entry.revision()),
                        entry.time().toString(),
                        entry.writer(),
                        entry.isDeletion() ? "delete" : "put",
                        plain);
    }

    /**
     * Streams the entries, as lines or as one JSON list. It fetches the first page before it prints anything, so that
     * most failures leave no partial output.
     */
    void print(Invocation invocation, Iterator<Entry> entries) throws IOException {
        boolean unused = entries.hasNext();
        if (invocation.options().json) {
            Iterator<JsonObject> objects = new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return entries.hasNext();
                }

                @Override
                public JsonObject next() {
                    return json(entries.next());
                }
            };
            invocation
                    .out()
                    .json(new JsonObject()
                            .with("value", (Iterable<JsonObject>) () -> objects)
                            .with("ok", true));
            return;
        }
        while (entries.hasNext()) {
            invocation.out().line(line(entries.next()));
        }
    }
}

package io.quorate.cli.invocation;

import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** What the {@code access} commands of the store, the tuple space and SQL share. */
public final class AccessListing {
    private AccessListing() {}

    /** Requires {@code --none} to be spelled out, so that a forgotten option does not take all rights away. */
    public static void requireRightsOrNone(List<String> readable, List<String> writable, boolean none) {
        if (none != (readable.isEmpty() && writable.isEmpty())) {
            throw CommandFailure.invalid("Give --read or --write, as often as needed, or else --none.");
        }
    }

    /**
     * Prints each identity with its rights.
     *
     * @param json adds one identity's rights to its JSON object
     * @param words gives a phrase for each of one identity's rights
     */
    public static <T> void print(
            Invocation invocation,
            Map<String, T> byIdentity,
            BiFunction<JsonObject, T, JsonObject> json,
            Function<T, List<String>> words)
            throws IOException {
        List<JsonObject> entries = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        byIdentity.forEach((identity, rights) -> {
            entries.add(json.apply(new JsonObject().with("identity", identity), rights));
            List<String> phrases = words.apply(rights);
            lines.add(identity + '\t' + (phrases.isEmpty() ? "none" : String.join(", ", phrases)));
        });
        invocation.result(JsonObject.ok().with("value", entries), String.join("\n", lines));
    }
}

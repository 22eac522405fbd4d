package io.quorate.cli.sql;

import io.quorate.cli.io.CommandFailure;
import io.quorate.text.DecodedText;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a script one statement at a time, and refuses text that is in the wrong encoding or cannot be split. */
final class SqlScriptReader {
    private final DecodedText script;
    private final @Nullable String name;
    private final SqlSplitter splitter = new SqlSplitter();
    private boolean ended;

    /** The name is for messages, and is null for the text of an argument. */
    SqlScriptReader(DecodedText script, @Nullable String name) {
        this.script = script;
        this.name = name;
    }

    /** Returns the next statement as soon as its end has been read, or null at the end of the script. */
    SqlSplitter.@Nullable Statement next() throws IOException {
        SqlSplitter.Statement statement;
        while ((statement = splitter.poll()) == null) {
            if (ended) {
                return null;
            }
            readCharacter();
        }
        try {
            script.requireDecoded(statement.text());
        } catch (IllegalArgumentException e) {
            throw locate(e, statement);
        }
        return statement;
    }

    /** Adds a statement's place to its failure, unless that place is the first line of an argument. */
    CommandFailure locate(RuntimeException thrown, SqlSplitter.Statement statement) {
        CommandFailure failure = CommandFailure.of(thrown);
        return name == null && statement.line() == 1
                ? failure
                : failure.prefixedWith("In the statement at " + place(statement.line()) + ":");
    }

    private void readCharacter() throws IOException {
        int next = script.reader().read();
        ended = next < 0;
        try {
            if (ended) {
                splitter.finish();
            } else {
                splitter.add((char) next);
            }
        } catch (CommandFailure e) {
            throw name == null ? e : e.prefixedWith("In " + name + ":");
        }
        if (splitter.zeroLine() > 0) {
            throw CommandFailure.invalid("At " + place(splitter.zeroLine()) + ": " + script.adviceOnZeros());
        }
    }

    private String place(int line) {
        return "line " + line + (name == null ? "" : " of " + name);
    }
}

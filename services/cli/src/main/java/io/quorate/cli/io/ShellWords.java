package io.quorate.cli.io;

import java.util.ArrayList;
import java.util.List;

/** Splits a line into words by the quoting rules of a POSIX shell. Nothing is expanded. */
public final class ShellWords {
    private ShellWords() {}

    public static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        int at = 0;
        while (at < line.length() && line.charAt(at) != '#') {
            if (isBlank(line.charAt(at))) {
                at++;
                continue;
            }
            StringBuilder word = new StringBuilder();
            while (at < line.length() && !isBlank(line.charAt(at))) {
                char c = line.charAt(at++);
                if (c == '\'' || c == '"') {
                    at = readQuoted(line, at, c, word);
                } else if (c != '\\') {
                    word.append(c);
                } else if (at < line.length()) {
                    word.append(line.charAt(at++));
                } else {
                    throw CommandFailure.invalid("The line ends in a backslash. A command must fit on one line.");
                }
            }
            words.add(word.toString());
        }
        return words;
    }

    /** Appends a quoted part to the word, and returns the position after its closing quote. */
    private static int readQuoted(String line, int from, char quote, StringBuilder word) {
        int at = from;
        while (at < line.length()) {
            char c = line.charAt(at++);
            if (c == quote) {
                return at;
            }
            boolean escape = quote == '"' && c == '\\' && at < line.length() && "$`\"\\".indexOf(line.charAt(at)) >= 0;
            word.append(escape ? line.charAt(at++) : c);
        }
        throw CommandFailure.invalid("The quote " + quote + " at column " + from + " is not closed on its line.");
    }

    private static boolean isBlank(char c) {
        return c == ' ' || c == '\t';
    }
}

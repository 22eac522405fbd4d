package io.quorate.benchmarks.experiments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** The file to which each holder of a lock appends a line as it begins and as it ends: that word, its token and its process. */
final class Holds {
    private Holds() {}

    static void append(Path file, String word, long token) throws IOException {
        Files.writeString(
                file, word + " " + token + " " + ProcessHandle.current().pid() + "\n", StandardOpenOption.APPEND);
    }

    /** The process of each hold that has ended. It throws if two overlap, or a token is not above the one before. */
    static List<Long> read(Path file) throws IOException {
        String text = Files.readString(file);
        List<String> lines =
                text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
        List<Long> holders = new ArrayList<>();
        long highest = 0;
        for (int i = 0; i + 1 < lines.size(); i += 2) {
            String[] begin = lines.get(i).split(" ", -1);
            long token = Long.parseLong(begin[1]);
            if (token <= highest || !lines.get(i + 1).equals("end " + token + " " + begin[2])) {
                throw new IllegalStateException(
                        "The lock failed at line " + (i + 1) + ": " + lines.subList(Math.max(0, i - 1), i + 2));
            }
            highest = token;
            holders.add(Long.parseLong(begin[2]));
        }
        return holders;
    }
}

package io.quorate.examples.maplist;

import io.quorate.ServiceException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Turns lists of strings into bytes and back. Every request, result and entry of the snapshot is such a list. */
final class StringLists {
    private StringLists() {}

    static byte[] encode(List<String> words) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            write(new DataOutputStream(bytes), words);
        } catch (IOException e) {
            throw new IllegalArgumentException("A string is longer than 65,535 bytes", e);
        }
        return bytes.toByteArray();
    }

    static List<String> decode(byte[] bytes) {
        try {
            return read(new DataInputStream(new ByteArrayInputStream(bytes)));
        } catch (IOException e) {
            throw new ServiceException("The bytes are no list of strings");
        }
    }

    static void write(DataOutputStream out, List<String> words) throws IOException {
        out.writeInt(words.size());
        for (String word : words) {
            out.writeUTF(word);
        }
    }

    /** The list grows as words arrive, so a false count allocates nothing. */
    static List<String> read(DataInputStream in) throws IOException {
        List<String> words = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            words.add(in.readUTF());
        }
        return words;
    }
}

package io.quorate.examples.maplist;

import io.quorate.ServiceException;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/** Turns lists of strings into bytes and back. Every request, result and record of the snapshot is such a list. */
final class Words {
    private Words() {}

    static byte[] encode(List<String> words) {
        return Sink.growing(64)
                .putList(words, (word, out) -> out.putString(word))
                .toBytes();
    }

    static List<String> decode(byte[] bytes) {
        try {
            return Source.whole(bytes, Words::read);
        } catch (MalformedException e) {
            throw new ServiceException("The bytes are no list of strings");
        }
    }

    /** The count needs no limit of ours, because the reader compares it with the bytes that are there. */
    static List<String> read(Source in) throws MalformedException {
        return in.getList(Integer.MAX_VALUE, Source::getString);
    }
}

package io.quorate.codec;

/**
 * Says that bytes from a client, a peer or a file do not follow their format. It is checked so that every reader has to
 * decide what to do about bad input, which must not be mistaken for a bug in this process.
 */
public class MalformedException extends Exception {
    /** Makes an exception whose message says what is wrong, as in "the bytes end too early". */
    public MalformedException(String message) {
        super(message);
    }
}

package io.quorate.jdbc.protocol;

/** Bytes are not what their format allows. */
public final class MalformedException extends IllegalArgumentException {
    public MalformedException(String message) {
        super(message);
    }
}

package io.quorate.codec;

/** Bytes from outside do not follow their format. It is never a fault of this process. */
public class MalformedException extends Exception {
    public MalformedException(String message) {
        super(message);
    }
}

package io.quorate;

/** A setting, key, directory or port cannot be used. The message names the cause, and nothing was changed. */
public final class ConfigurationException extends IllegalArgumentException {
    /** The message names what is wrong, and what to do about it. */
    public ConfigurationException(String message) {
        super(message);
    }

    /** Creates an exception with such a message, and the failure that revealed the problem. */
    public ConfigurationException(String message, Throwable cause) {
        super(message, cause);
    }
}

package io.quorate;

/** A setting, key, directory or port cannot be used. The message names the cause, and nothing was changed. */
public final class ConfigurationException extends IllegalArgumentException {
    public ConfigurationException(String message) {
        super(message);
    }

    public ConfigurationException(String message, Throwable cause) {
        super(message, cause);
    }
}

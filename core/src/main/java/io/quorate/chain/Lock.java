package io.quorate.chain;

/** A batch with its WRITE certificate. */
public record Lock(Batch batch, Certificate certificate) {
    public long instance() {
        return batch.instance();
    }
}

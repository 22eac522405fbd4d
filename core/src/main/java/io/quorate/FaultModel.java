package io.quorate;

/** The failures that a cluster is built to survive. */
public enum FaultModel {
    /** Up to f of 3f+1 replicas may do anything, lying included. */
    BYZANTINE,
    /** Up to f of 2f+1 replicas may stop, and none lies. */
    CRASH
}

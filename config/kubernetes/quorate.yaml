# Four replicas on four nodes. docs/operating/deploying.md says how each gets its directory.
apiVersion: v1
kind: Service
metadata:
  name: quorate
spec:
  clusterIP: None
  # Replicas must find each other before any of them can be ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: quorate
  ports:
    - name: http
      port: 8080
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: quorate
spec:
  # f, for four replicas. A budget counts a replica as there only while it is ready.
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: quorate
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: quorate
spec:
  serviceName: quorate
  replicas: 4
  # One alone never becomes ready.
  podManagementPolicy: Parallel
  # A rolling update does not ask the budget, and with that policy it deletes a pod while another is unready. So pods
  # are updated by evicting them, which does ask.
  updateStrategy:
    type: OnDelete
  minReadySeconds: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: quorate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: quorate
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # They would be variables that look like settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 70
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: quorate
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        # The directory is copied in once, so that no Secret holds every replica's keys, and a lost volume never
        # passes for a new one.
        - name: await
          image: quorate:2.0.0
          command: [bash, -c, "trap exit TERM; until [[ -d /var/lib/quorate/replica ]]; do sleep 1; done"]
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts: &mounts
            - name: data
              mountPath: /var/lib/quorate
            - name: tmp
              mountPath: /tmp
      containers:
        - name: replica
          image: quorate:2.0.0
          args: [replica, /var/lib/quorate/replica]
          env:
            - name: QUORATE_LISTEN
              value: 0.0.0.0
            - name: QUORATE_HTTP_LISTEN
              value: 0.0.0.0:8080
          # Replica i also listens on the port in its address, 11000 + 10*i.
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: "1"
              memory: 4Gi
            limits:
              memory: 4Gi
          startupProbe:
            httpGet:
              path: /live
              port: http
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /live
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext: *confined
          volumeMounts: *mounts
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi

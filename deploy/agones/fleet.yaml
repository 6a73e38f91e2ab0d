# Game servers that report to the Helm release `surefoot` in the namespace `surefoot`. First:
#
#   surefoot token create game-servers --role ingest
#   kubectl create secret generic surefoot-ingest --from-file=token=FILE_WITH_THAT_TOKEN
#
# When a match ends, send its batch with `last` and wait for the answer before calling the Agones
# SDK's Shutdown(). That call deletes the pod, and with it the batches that are not yet durable.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: game
spec:
  replicas: 2
  template:
    spec:
      ports:
        - {name: game, containerPort: 7777, protocol: UDP}
      template:
        spec:
          # On SIGTERM, time to send the last batch even if a Surefoot replica has just died, whose
          # lease on the match lasts 20 s.
          terminationGracePeriodSeconds: 60
          containers:
            - name: game
              image: registry.example.com/game-server:1.0.0 # yours
              env:
                - name: SUREFOOT_SERVER # https:// if the chart has tls.secretName
                  value: http://surefoot.surefoot.svc:50051
                - name: SUREFOOT_TOKEN
                  valueFrom:
                    secretKeyRef: {name: surefoot-ingest, key: token}
              resources:
                requests: {cpu: "1", memory: 1Gi}

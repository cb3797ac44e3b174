# See docs/cluster.md. The Secret `cascaded`, with the keys `database` and `token`, is yours to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [serve.yaml, services.yaml, train.yaml]
images:
  - name: cascaded
    newName: cascaded  # Where you have pushed it.
    newTag: 0.1.0

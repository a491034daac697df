{{- if and .Values.controller.kinds .Values.admissionPolicy.enabled -}}
{{- if semverCompare "<1.30.0-0" .Capabilities.KubeVersion.Version -}}
  {{- fail "The admission policy needs Kubernetes 1.30. With admissionPolicy.enabled=false, whoever may patch a root can have it deleted." -}}
{{- end -}}
{{- $id := list . "controller" -}}
# The workers delete what winddown's labels and annotations ask them to, so only those who may delete an object
# themselves may change these on it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "winddown.clusterMetadata" $id | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        # On some kinds, a write to these subresources can change the metadata too.
        resources: ["*", "*/status", namespaces/finalize]
  matchConditions:
    - name: has-winddown-marks
      expression: >-
        [object, oldObject].exists(version, version != null && (
          version.?metadata.?labels.orValue({}).exists(key, key.startsWith('winddown.dev/')) ||
          version.?metadata.?annotations.orValue({}).exists(key, key.startsWith('winddown.dev/'))))
  variables:
    - name: old
      expression: "oldObject == null ? dyn({}) : dyn(oldObject.metadata)"
    # Pairs of what the object had and what it is to have.
    - name: marks
      expression: >-
        [[variables.old.?labels.orValue({}), object.metadata.?labels.orValue({})],
         [variables.old.?annotations.orValue({}), object.metadata.?annotations.orValue({})]]
    # Anyone may add a keep marker, as the StatefulSet controller does from a claim's template.
    - name: changed
      expression: >-
        variables.marks.map(pair,
          pair[0].filter(key, key.startsWith('winddown.dev/') && !(key in pair[1] && pair[1][key] == pair[0][key])) +
          pair[1].filter(key, key.startsWith('winddown.dev/') && !(key in pair[0]) && key != 'winddown.dev/keep'))
    - name: changedKeys
      expression: variables.changed[0] + variables.changed[1]
    - name: mayDelete
      expression: >-
        authorizer.group(request.resource.group).resource(request.resource.resource)
          .namespace(request.?namespace.orValue('')).name(request.?name.orValue('')).check('delete').allowed()
    # The controller keeps its own records on the roots, and needs no permission to delete them.
    - name: isControllerRecord
      expression: >-
        variables.changedKeys.all(key,
          key in ['winddown.dev/run', 'winddown.dev/controller-finalizer', 'winddown.dev/orphaned']) &&
        authorizer.group('winddown.dev').resource('records').check('write').allowed()
    - name: endsOrphaning
      expression: >-
        has(variables.old.deletionTimestamp) && 'orphan' in variables.old.?finalizers.orValue([]) &&
        !('orphan' in object.metadata.?finalizers.orValue([]))
    - name: awaitsController
      expression: >-
        'winddown.dev/controller-finalizer' in variables.marks[1][1] &&
        variables.marks[1][1]['winddown.dev/controller-finalizer'] in object.metadata.?finalizers.orValue([]) &&
        variables.marks[1][1][?'winddown.dev/orphaned'].orValue('') != object.metadata.uid
  validations:
    - expression: size(variables.changedKeys) == 0 || variables.isControllerRecord || variables.mayDelete
      messageExpression: "'only those who may delete this object may set or remove ' + string(variables.changedKeys[0])"
      message: only those who may delete this object may set or remove winddown's labels and annotations
      reason: Forbidden
    # The finalizer `orphan` is the only trace of `kubectl delete --cascade=orphan`. The garbage collector would remove
    # it within moments, and a controller that was down just then would go on to delete the dependents.
    - expression: "!(variables.endsOrphaning && variables.awaitsController)"
      message: winddown's controller has yet to see that this object's dependents are to be orphaned
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "winddown.clusterMetadata" $id | nindent 2 }}
spec:
  policyName: {{ include "winddown.componentName" $id }}
  validationActions: [Deny]
  {{- with .Values.admissionPolicy.matchResources }}
  matchResources: {{ toJson . }}
  {{- end }}
{{- end }}
